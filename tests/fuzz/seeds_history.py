def seeds(project):
    project.write("a.scene.json", '{"entities": {"a": {"layer": 1}}}')
    project.run("scenec", "set", "a.scene.json", "a", "layer=22", "name=b")
    project.run("scenec", "batch", stdin="extract a.scene.json a a.prefab.json\nmv a.scene.json b/b.scene.json")
    return [step.read_bytes() for step in sorted((project.root / ".nc/history").iterdir())]
