lnt_folder(digest USES model store engine report ingest EXCEPT ^mailer/)
