"""What stays out of the files that people pass on. docs/security.md states the policy.

`known` learns a session's secrets where they enter, `search` finds them in any encoding, `redaction` takes
them out of records and bodies, and `fingerprints` stands in for them in a job's record. No other module
decides what a secret is.
"""
