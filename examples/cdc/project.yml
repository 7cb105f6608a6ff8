name: changes
version: 1
