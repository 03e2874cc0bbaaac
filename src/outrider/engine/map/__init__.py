"""Maps of code: what each file defines, and which files a task is about."""
