"""How much a submission may use. Memory and file size are in `kernels.confinement`."""

CELL_SECONDS = 30
# After this many cells' worth of time, each further cell gets a tenth; at twice that, none runs.
CELLS_PER_NOTEBOOK = 4
MOST_THREADS = 100
MOST_SCRATCH_BYTES = 200 * 2**20
MOST_SCRATCH_FILES = 500
MOST_PRINTED_CHARACTERS = 2_000_000
MOST_MESSAGE_BYTES = 16 * 2**20
MOST_OUTPUT_BYTES = 50 * 2**20
MOST_OUTPUTS = 2000
MOST_RESTARTS = 12

# What a feedback page keeps.
SHOWN_CHARACTERS = 4000
SHOWN_PICTURE_BYTES = 5 * 2**20

# The kind of output in which a kernel reports to the grader.
REPORT = "application/vnd.mlcourse.report+json"
