//! Detects any change of play or of the default solver.

use kickchain::learn::Fingerprint;

/// A commit that changes this value gives the series that justifies the change in its message.
const EXPECTED: Fingerprint = Fingerprint { matches: 0x1ea0_202a, training: 0xcc35_90ef };

#[test]
fn fingerprint_is_unchanged() {
    let fingerprint = Fingerprint::compute().unwrap();
    assert_eq!(fingerprint.matches, EXPECTED.matches, "{fingerprint}");
    // The expected weights are from ndarray's matrix kernel for these processors.
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("fma") {
        assert_eq!(fingerprint.training, EXPECTED.training, "{fingerprint}");
    }
}
