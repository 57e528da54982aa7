#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

/* Each rank says where it is, and the sum of the ranks, which takes them all to work out. */
int main(int argc, char **argv) {
	int rank, size, sum;
	char host[256];
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	gethostname(host, sizeof host);
	printf("%s is one of %d, sum %d\n", host, size, sum);
	return MPI_Finalize();
}
