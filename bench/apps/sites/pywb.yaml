# pywb as a proxy that answers from the collection `page`, and changes nothing in what it serves.
proxy:
  coll: page
  enable_content_rewrite: false
