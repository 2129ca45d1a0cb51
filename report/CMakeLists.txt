lnt_folder(report USES model analysis profile measure PACKAGES json-c LIBRARIES csv)
