#ifndef OPTGYM_SERVICE_WORKER_PROCESS_SELF_IMAGE_H_
#define OPTGYM_SERVICE_WORKER_PROCESS_SELF_IMAGE_H_

// Runs in workers: saves all static data and the heap in a file, or takes them from one. Forks of
// one process have their code and libraries at the same addresses, so any can become another.
//
// The stack is left as it is. It must own no memory of the heap during either call, and point only
// to what was there before the processes parted.
namespace optgym {

// Lets this process and its forks load each other's images.
void AllowImages();

// False if the process has memory that an image would lack, or too much for one to be quick.
bool FitsImage();

// If it fails, the file starts with zeros.
void SaveImage(int file);

// Ends the process if it fails. It begins to watch pages, so InstallLastWords must have run.
void LoadImage(int file);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_PROCESS_SELF_IMAGE_H_
