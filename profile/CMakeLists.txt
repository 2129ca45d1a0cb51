lnt_folder(profile USES model os PACKAGES libelf LIBRARIES bz2 iberty)
