from ranflow.cli import start

start()
