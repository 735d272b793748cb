"""A backup is a zip of one SQLite file and the uploads, whichever database the site runs on."""
