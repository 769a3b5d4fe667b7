pytest_plugins = ["mlcourse.authoring.nbval_plugin"]
