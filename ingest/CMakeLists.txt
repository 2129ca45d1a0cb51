lnt_folder(ingest USES model store PACKAGES yajl zlib sqlite3 yaml-0.1 libplist-2.0 LIBRARIES csv)
