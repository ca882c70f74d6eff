from nsp_runtime.cli.main import run

run()
