lnt_folder(measure USES model PACKAGES libelf)
