lnt_folder(store USES model PACKAGES sqlite3)
