// Forward kinematics of a jointed arm with Eigen's quaternions and fixed-size matrices.
#include <Eigen/Geometry>

#include "harness.h"

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  double reach = 0;
  for (int pose = 0; pose < 2500 * scale; pose++) {
    Eigen::Quaterniond orientation = Eigen::Quaterniond::Identity();
    Eigen::Matrix3d frame = Eigen::Matrix3d::Identity();
    Eigen::Vector3d tip = Eigen::Vector3d::Zero();
    for (int joint = 0; joint < 7; joint++) {
      Eigen::AngleAxisd turn(3 * rng_unit(&rng), Eigen::Vector3d::Unit(joint % 3));
      orientation *= Eigen::Quaterniond(turn);
      frame = frame * turn.toRotationMatrix();
      tip += orientation * Eigen::Vector3d(0.1, 0.2, 0.5);
    }
    check(orientation.toRotationMatrix().isApprox(frame, 1e-9), "both rotations agree");
    reach += tip.norm();
  }
  printf("reach %.3f\n", reach);
  return 0;
}
