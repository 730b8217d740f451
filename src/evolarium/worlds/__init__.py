"""The built-in worlds. They import `evolarium.kit` and nothing else of the package."""
