lnt_folder(engine USES model analysis ingest store)
