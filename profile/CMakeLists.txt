lnt_folder(profile USES model PACKAGES libelf LIBRARIES bz2 iberty)
