lnt_folder(counters USES model)
