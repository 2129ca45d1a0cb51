lnt_folder(report USES model engine profile measure PACKAGES json-c LIBRARIES csv)
