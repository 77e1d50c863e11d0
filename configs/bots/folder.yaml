# Checks when that is free, and otherwise folds.
builtin: folder
