// Solves a Poisson problem on a grid with Eigen's sparse matrices and conjugate gradients.
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <vector>

#include "harness.h"

namespace {

constexpr int kSide = 40;
constexpr int kCells = kSide * kSide;

Eigen::SparseMatrix<double> RandomConductances(Rng* rng) {
  std::vector<Eigen::Triplet<double>> entries;
  for (int cell = 0; cell < kCells; cell++) {
    entries.emplace_back(cell, cell, 0.05);
    for (int neighbour : {(cell + 1) % kCells, (cell + kSide) % kCells}) {
      double conductance = 0.5 + rng_unit(rng);
      entries.emplace_back(cell, cell, conductance);
      entries.emplace_back(neighbour, neighbour, conductance);
      entries.emplace_back(cell, neighbour, -conductance);
      entries.emplace_back(neighbour, cell, -conductance);
    }
  }
  Eigen::SparseMatrix<double> matrix(kCells, kCells);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  double power = 0;
  for (int round = 0; round < scale; round++) {
    Eigen::SparseMatrix<double> matrix = RandomConductances(&rng);
    Eigen::VectorXd current(kCells);
    for (double& entry : current) entry = rng_unit(&rng) - 0.5;
    Eigen::ConjugateGradient<Eigen::SparseMatrix<double>> solver(matrix);
    solver.setTolerance(1e-10);
    Eigen::VectorXd voltage = solver.solve(current);
    check((matrix * voltage - current).norm() < 1e-7, "the solver converges");
    power += voltage.dot(current);
  }
  printf("power %.3f\n", power);
  return 0;
}
