FFLAGS = -O2 -fopenmp

all: driver host

driver: driver.o kernels.o from_c.o
	$(FC) $(FFLAGS) $^ -o $@

host: host.o kernels.o from_c.o
	$(CXX) -fopenmp $^ -lgfortran -o $@

driver.o: driver.F90 kernels.o
	$(FC) $(FFLAGS) -c $<

kernels.o: kernels.f90
	$(FC) $(FFLAGS) -c $<
