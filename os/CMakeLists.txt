lnt_folder(os USES model)
