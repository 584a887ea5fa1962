"""Getting content when it is needed: fetching, the pager, the tile tree and selection."""
