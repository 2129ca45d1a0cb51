lnt_folder(analysis USES model PACKAGES gsl)
