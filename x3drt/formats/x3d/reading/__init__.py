"""A reader for each encoding. All of them hand what they find to one scene builder."""
