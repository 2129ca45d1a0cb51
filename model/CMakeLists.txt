lnt_folder(model PACKAGES glib-2.0 libxxhash LIBRARIES m)
