package registry

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// file is a file of this machine, and its path in an image.
type file struct{ source, target string }

// PushBase pushes an empty image that runs as root, so that a release must set the user itself.
func (r Registry) PushBase(ctx context.Context) (image string, err error) {
	image = string(r) + "/base:latest"
	return image, push(ctx, image, nil, "--user", "root")
}

// PushProgram pushes an image that runs a program as user 65532, and has nothing else but the libraries that it loads.
// The tag is a hash of the program, so an image that the registry has is not made again.
func (r Registry) PushProgram(ctx context.Context, program string, args ...string) (image string, err error) {
	name, hash := filepath.Base(program), sha256.New()
	if err := copyFile(hash, program); err != nil {
		return "", err
	}
	image = fmt.Sprintf("%s/%s:%.8x", r, name, hash.Sum(nil))
	if _, err := Crane(ctx, "digest", image); err == nil {
		return image, nil
	}
	files, err := libraries(ctx, program)
	if err != nil {
		return "", err
	}
	entrypoint := strings.Join(append([]string{"/" + name}, args...), ",")
	return image, push(ctx, image, append(files, file{program, "/" + name}), "--user", "65532", "--entrypoint", entrypoint)
}

var loadedLibrary = regexp.MustCompile(`(/\S+) \(0x`)

func libraries(ctx context.Context, program string) (files []file, err error) {
	binary, err := elf.Open(program)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	defer binary.Close()
	if !slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, nil
	}
	listing, err := output(exec.CommandContext(ctx, "ldd", program))
	for _, match := range loadedLibrary.FindAllStringSubmatch(listing, -1) {
		files = append(files, file{match[1], match[1]})
	}
	return files, err
}

// push gives the image its tag last, so that a tag never names half an image.
func push(ctx context.Context, image string, files []file, settings ...string) error {
	layer, err := os.CreateTemp("", "layer-*.tar.gz")
	if err != nil {
		return err
	}
	defer os.Remove(layer.Name())
	if err := errors.Join(writeLayer(layer, files), layer.Close()); err != nil {
		return err
	}
	bare := image + "-bare"
	if _, err := Crane(ctx, "append", "--oci-empty-base", "--new_layer", layer.Name(), "--new_tag", bare); err != nil {
		return err
	}
	_, err = Crane(ctx, append([]string{"mutate", bare, "--tag", image, "--set-platform", Platform}, settings...)...)
	return err
}

func writeLayer(to io.Writer, files []file) error {
	// The registry is near, so compressing would cost more than it saves.
	zipped, err := gzip.NewWriterLevel(to, gzip.NoCompression)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		info, err := os.Stat(f.source)
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: strings.TrimPrefix(f.target, "/"), Mode: 0o755, Size: info.Size()}); err != nil {
			return err
		}
		if err := copyFile(archive, f.source); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func copyFile(to io.Writer, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}
