lnt_folder(measure USES model os analysis ingest store engine PACKAGES libelf json-c)
