lnt_folder(digest USES model os store engine report EXCEPT ^mailer/)
