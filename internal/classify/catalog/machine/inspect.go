package machine

import "wardsh/internal/classify/tool"

// These tools are given disks and only look at them or use them. An unknown program would ask.
var inspectTools = []tool.Tool{
	{Names: `lsblk blkid findmnt findfs mountpoint lsscsi lshw hwinfo inxi udevadm smartctl smartd skdump hddtemp iostat iotop ioping sar dstat
		blktrace btrace blkparse blockdev eject sdparm diskinfo disktype fstyp dumpfs dumpe2fs e2freefrag filefrag
		xfs_info xfs_metadump xfs_logprint xfs_bmap xfs_quota xfsdump dump ntfsinfo ntfsls ntfscat ntfscluster dump.f2fs dump.exfat dumpexfat
		btrfs-find-root zdb mmls fsstat fls img_stat isoinfo isosize cd-info volname mtdinfo nanddump ubinfo fstrim
		quota quotaon quotaoff repquota lvmdiskscan multipath partprobe partx kpartx ledctl smp_discover sg_* sginfo
		grub-probe grub2-probe os-prober unsquashfs photorec foremost extundelete hdsentinel scsi_id ata_id ebsnvme-id sesutil savecore e4defrag checkarray
		btrfs-map-logical btrfs-show-super virt-df virt-ls virt-filesystems virt-inspector virt-log virt-viewer`, Owns: ownsDisks},
	{Names: `mount umount mount.* mount_* umount.* fusermount fusermount3 udisksctl ntfs-3g pmount pumount systemd-mount systemd-umount swapon swapoff swapctl
		losetup mdconfig vnconfig qemu-nbd nbd-client cryptdisks_start systemd-cryptsetup dislocker guestmount dumpon virt-install`, Owns: "disk. storage."},
}
