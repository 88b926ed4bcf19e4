__constant__ int weights[3] = {1, 2, 3};
