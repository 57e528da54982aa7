package store

import (
	"archive/tar"
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

const (
	workstation       = "workstation"
	parallelDownloads = 6
)

// Gather gets an artifact's inputs onto its builder: by the builder's own route, and what that cannot reach, from the workstation.
func (s Store) Gather(ctx context.Context, builder Host, artifact *steps.Artifact) error {
	files, err := s.lacking(ctx, builder, artifact.Files, "")
	if err != nil || len(files) == 0 {
		return err
	}
	var direct []string
	for _, file := range files {
		// A password in a URL would show in the node's process list.
		if s.Bundle == nil && !isOnWorkstation(file.URL) && !hasPassword(file.URL) {
			direct = append(direct, file.URL, steps.Cache+"/files/"+file.SHA256, file.SHA256)
		}
	}
	s.Emit(event.Log{Node: builder.Name, Line: "downloading the inputs of " + artifact.Title})
	files, err = s.lacking(ctx, builder, files, s.Proxy.exports()+"{\n"+shell.Line("download_files", direct...)+"} >/dev/null 2>&1 || true\n")
	if err != nil || len(files) == 0 {
		return err
	}
	return s.push(ctx, builder, artifact, files)
}

// lacking runs a script, and returns the files that the builder still does not hold.
func (s Store) lacking(ctx context.Context, builder Host, files []profiles.Download, first string) ([]profiles.Download, error) {
	digests := lists.Collect(files, func(file profiles.Download) string { return file.SHA256 })
	var lacking []profiles.Download
	err := builder.Conn.Run(ctx, remote.Command{Script: s.script(first + shell.Line("lacking", digests...)), Tethered: true, Line: func(digest string) {
		if i := slices.Index(digests, digest); i >= 0 {
			lacking, digests[i] = append(lacking, files[i]), ""
		}
	}})
	return lacking, err
}

// push downloads files and sends each on as soon as it is whole, all in one stream.
func (s Store) push(ctx context.Context, builder Host, artifact *steps.Artifact, files []profiles.Download) error {
	reader, writer := io.Pipe()
	progress := &meter{emit: s.Emit, Node: builder.Name, Artifact: artifact.Title, Inputs: true, From: workstation}
	for _, file := range files {
		progress.Total += file.Size
	}
	archive := tar.NewWriter(writer)
	var turn sync.Mutex
	downloads, downloadCtx := errgroup.WithContext(ctx)
	downloads.SetLimit(parallelDownloads)
	go func() {
		for _, file := range files {
			downloads.Go(func() error {
				f, err := s.obtain(downloadCtx, file)
				if err != nil {
					return err
				}
				defer f.Close()
				turn.Lock()
				defer turn.Unlock()
				return addFile(archive, f, file.SHA256, progress)
			})
		}
		err := downloads.Wait()
		if err == nil {
			err = archive.Close()
		}
		writer.CloseWithError(err)
	}()
	defer reader.Close()
	err := builder.Conn.Run(ctx, remote.Command{Script: shell.Line("tar -x -m --no-same-owner -C", steps.Cache+"/files"), Stdin: reader})
	if err == nil {
		turn.Lock()
		defer turn.Unlock()
		progress.finish()
	}
	return err
}

func addFile(archive *tar.Writer, f fs.File, name string, progress io.Writer) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: info.Size()}); err != nil {
		return err
	}
	_, err = io.Copy(io.MultiWriter(archive, progress), f)
	return err
}

// meter counts what is written to it, and reports a few times a second.
type meter struct {
	event.Transfer
	emit     event.Sink
	reported time.Time
}

func (m *meter) Write(p []byte) (int, error) {
	m.Bytes += int64(len(p))
	if m.Bytes < m.Total && time.Since(m.reported) > 250*time.Millisecond {
		m.reported = time.Now()
		m.emit(m.Transfer)
	}
	return len(p), nil
}

func (m *meter) finish() {
	m.Total = m.Bytes
	m.emit(m.Transfer)
}
