// lwIP with no operating system, and the usual protocols.
#define NO_SYS 1
#define LWIP_SOCKET 0
#define LWIP_NETCONN 0
#define LWIP_NOASSERT 1
#define LWIP_ALTCP 1
#define LWIP_AUTOIP 1
#define LWIP_DHCP 1
#define LWIP_DNS 1
#define LWIP_IGMP 1
#define LWIP_IPV6 1
#define LWIP_RAW 1
#define LWIP_SNMP 1
#define LWIP_RAND() 4
#define MEMP_NUM_SYS_TIMEOUT 32
#define SYS_LIGHTWEIGHT_PROT 0
