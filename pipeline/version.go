package pipeline

// Version is the release of Tandem, as recorded in manifests.
const Version = "0.2.0"
