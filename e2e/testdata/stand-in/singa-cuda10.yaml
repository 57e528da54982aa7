preset: singa-cuda10
