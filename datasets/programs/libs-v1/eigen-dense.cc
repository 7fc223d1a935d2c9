// Solves dense least-squares problems by QR, Cholesky and LU, and finds eigenvalues, with Eigen.
#include <Eigen/Dense>

#include "harness.h"

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  double residuals = 0;
  double largest = 0;
  for (int round = 0; round < 6 * scale; round++) {
    Eigen::MatrixXd a(60, 40);
    Eigen::VectorXd b(60);
    for (double& entry : a.reshaped()) entry = rng_unit(&rng) - 0.5;
    for (double& entry : b) entry = rng_unit(&rng);
    Eigen::MatrixXd gram = a.transpose() * a;
    Eigen::VectorXd x = a.householderQr().solve(b);
    check(x.isApprox(gram.llt().solve(a.transpose() * b), 1e-8), "QR and Cholesky agree");
    check(x.isApprox(gram.partialPivLu().solve(a.transpose() * b), 1e-8), "QR and LU agree");
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum(gram, Eigen::EigenvaluesOnly);
    check(std::abs(spectrum.eigenvalues().sum() - gram.trace()) < 1e-8, "the trace is kept");
    Eigen::JacobiSVD<Eigen::Matrix4d> corner(gram.topLeftCorner<4, 4>());
    check(corner.singularValues()[0] <= spectrum.eigenvalues().maxCoeff(), "the spectra interlace");
    residuals += (a * x - b).norm();
    largest += spectrum.eigenvalues().maxCoeff();
  }
  printf("residuals %.4f\neigenvalues %.4f\n", residuals, largest);
  return 0;
}
