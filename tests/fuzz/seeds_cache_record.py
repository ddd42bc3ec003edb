def seeds(project):
    # The missing texture gives a warning, some misses, and a further entry for the placeholder.
    project.write("a.obj", "mtllib a.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    project.write("a.mtl", "newmtl skin\nmap_Kd gone.png\n")
    project.scene("main.scene.json", {"a": {"prefab": "a.obj"}})
    project.run("ncbuild", "build", "--profile", "release")
    return [path.read_bytes() for path in sorted(project.root.glob(".nc/cache/*"))]
