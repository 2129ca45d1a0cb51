lnt_folder(report USES model analysis profile PACKAGES json-c LIBRARIES csv)
