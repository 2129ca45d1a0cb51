lnt_folder(measure USES model os analysis ingest store engine PACKAGES gsl libelf json-c)
