std = "lua54"
read_globals = {"nc"}
max_line_length = 120
ignore = {"212/self"}
