# A lit scene with shadows and glow for Godot 3.
extends SceneTree

func _initialize():
	var camera = Camera.new()
	camera.environment = Environment.new()
	camera.environment.glow_enabled = true
	camera.translation = Vector3(0, 0, 14)
	root.add_child(camera)
	var sun = DirectionalLight.new()
	sun.shadow_enabled = true
	sun.rotation = Vector3(-0.6, 0.7, 0)
	root.add_child(sun)
	for column in 9:
		for row in 7:
			var box = MeshInstance.new()
			box.mesh = CubeMesh.new()
			box.translation = Vector3(3 * column - 12, 3 * row - 9, -(column * row % 4))
			root.add_child(box)
