lnt_folder(measure USES model analysis ingest store engine PACKAGES libelf json-c)
