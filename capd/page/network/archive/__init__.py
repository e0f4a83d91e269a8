"""Reading HAR and WARC files: an index of their requests, and the rule that matches a new one to those."""
