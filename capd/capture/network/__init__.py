"""What is made of a session's requests: HAR and WARC files, downloads and waterfalls."""
