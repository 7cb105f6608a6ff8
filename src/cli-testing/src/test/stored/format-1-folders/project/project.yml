name: stored
