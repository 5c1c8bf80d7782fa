from tracking.cli import main

main(prog_name="tracking")
