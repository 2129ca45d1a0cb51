lnt_folder(report USES model analysis PACKAGES json-c LIBRARIES csv)
