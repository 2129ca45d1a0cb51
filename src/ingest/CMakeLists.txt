lnt_folder(ingest USES model PACKAGES json-c zlib LIBRARIES csv)
