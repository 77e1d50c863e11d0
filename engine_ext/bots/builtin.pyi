REVISIONS: dict[str, int]
