"""What a person would do to a page: clicking, typing, choosing, uploading and scrolling."""
