from batten.cli import main

main(prog_name="batten")
